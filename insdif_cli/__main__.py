from insdif_cli.commands.main import main

if __name__ == "__main__":
    main(prog_name="insdif")
