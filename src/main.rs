fn main() -> std::process::ExitCode {
    aboard::main()
}
