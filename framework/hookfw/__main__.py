"""The `hookfw` program."""


def main() -> None:
    from hookfw.cli.main import cli

    cli(prog_name="hookfw")


if __name__ == "__main__":
    main()
