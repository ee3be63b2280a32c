//! OpenTelemetry traces, one for each prompt, in requests of bounded size.

mod attributes;
mod ids;
mod messages;
mod spans;
mod wire;

use std::io::IsTerminal;

use obstrace_core::Prompt;
use obstrace_core::diverge::Checker;
use obstrace_core::text::plural;
use prost::Message;

use self::spans::Trace;
use self::wire::{Request, Span};
use super::destination::Destination;
use super::texts::Texts;
use super::{Export, clock};
use crate::reading::quote;

/// Below Langfuse Cloud's 5 MB and gRPC's usual 4 MiB.
pub const REQUEST_BYTES: usize = 4_000_000;
/// More than a request takes around its spans, and than a span takes to be framed within it.
const ENVELOPE_BYTES: usize = 256;
const FRAME_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Protobuf,
}

impl Encoding {
    fn encode(self, message: &(impl Message + serde::Serialize)) -> Vec<u8> {
        match self {
            Self::Json => (serde_json::to_string(message).expect("string keys") + "\n").into_bytes(),
            Self::Protobuf => message.encode_to_vec(),
        }
    }

    fn file(self, number: usize) -> String {
        format!("traces-{number:05}.{}", if self == Self::Json { "json" } else { "pb" })
    }
}

/// Gathers spans, and writes a request whenever the next one would not fit.
struct Requests {
    encoding: Encoding,
    limit: usize,
    spans: Vec<Span>,
    bytes: usize,
    written: usize,
    oversized: usize,
}

impl Requests {
    fn add(&mut self, span: Span, bytes: usize, destination: &mut Destination) -> anyhow::Result<()> {
        if !self.spans.is_empty() && ENVELOPE_BYTES + self.bytes + bytes > self.limit {
            self.flush(destination)?;
        }
        self.spans.push(span);
        self.bytes += bytes;
        Ok(())
    }

    fn flush(&mut self, destination: &mut Destination) -> anyhow::Result<()> {
        let request = self.encoding.encode(&Request::new(std::mem::take(&mut self.spans)));
        self.bytes = 0;
        self.written += 1;
        self.oversized += usize::from(request.len() > self.limit);
        destination.write(&self.encoding.file(self.written), &request)
    }

    fn warnings(&self, destination: &Destination) -> impl Iterator<Item = String> + use<> {
        let Self { written, limit, oversized, .. } = *self;
        let stale =
            destination.file(&self.encoding.file(written + 1)).filter(|file| destination.is_folder && file.exists());
        let warnings = [
            (written > 1 && !destination.is_folder)
                .then(|| format!("this is {written} requests in one; `--output FOLDER/` gives each a file to send")),
            (oversized > 0).then(|| format!("{} alone took more than {limit} bytes", plural(oversized, "span"))),
            stale.map(|file| format!("{} and later files are from an earlier export", file.display())),
        ];
        warnings.into_iter().flatten()
    }
}

impl Export<'_> {
    pub fn otlp(&mut self, encoding: Encoding, limit: usize) -> anyhow::Result<()> {
        anyhow::ensure!(
            encoding == Encoding::Json || self.destination.path().is_some() || !std::io::stdout().is_terminal(),
            "protobuf is not for a terminal; give --output or a pipe"
        );
        let (config, texts) = (self.reading.config()?, Texts(self.reading.secrets()));
        let checker = Checker::new(&config)?;
        let trace = |prompt: &Prompt| {
            let spans = Trace::new(prompt, &checker.check(prompt), &config.prices, texts).spans();
            let sized = spans.into_iter().map(|span| (encoding.encode(&span).len() + FRAME_BYTES, span));
            (clock::origin(prompt).is_none(), sized.collect::<Vec<_>>())
        };
        let mut requests = Requests { encoding, limit, spans: Vec::new(), bytes: 0, written: 0, oversized: 0 };
        let (mut traces, mut untimed) = (0, 0);
        self.pass(
            |prompts| prompts.iter().map(trace).collect::<Vec<_>>(),
            |destination, family| {
                family.into_iter().try_for_each(|(is_untimed, spans)| {
                    traces += 1;
                    untimed += usize::from(is_untimed);
                    spans.into_iter().try_for_each(|(bytes, span)| requests.add(span, bytes, destination))
                })
            },
        )?;
        requests.flush(&mut self.destination)?;
        if untimed > 0 {
            self.notes.push(format!("{} without times, placed at the time of the file", plural(untimed, "prompt")));
        }
        self.notes.extend(requests.warnings(&self.destination));
        let send = self.destination.file(&encoding.file(1)).map(|file| {
            let kind = if encoding == Encoding::Json { "json" } else { "x-protobuf" };
            let body = quote(&format!("@{}", file.display()));
            format!("curl -H 'Content-Type: application/{kind}' --data-binary {body} \"$OTLP_URL/v1/traces\"")
        });
        self.wrote(&format!("{} in {}", plural(traces, "trace"), plural(requests.written, "request")), send);
        Ok(())
    }
}
