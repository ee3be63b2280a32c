/// It keeps freed file buffers, where the system's allocator would fault each one in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    obstrace_cli::run(std::env::args_os().collect()).into()
}
