pub mod bad_usage;
pub mod contradicted_value;
pub mod literal_escape;
pub mod mistyped_name;
pub mod refused_arguments;
pub mod repeated_failure;
pub mod unasked_year;
pub mod unquoted_bound;
