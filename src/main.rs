//! The `inkhull` program.

fn main() -> std::process::ExitCode {
    inkhull::cli::main()
}
