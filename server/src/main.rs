fn main() -> std::process::ExitCode {
    jobgrid::cli::main()
}
