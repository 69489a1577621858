fn main() -> std::process::ExitCode {
    goalpost::cli::main(goalpost::Registry::standard())
}
