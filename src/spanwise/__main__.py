from spanwise.cli.app import program

program()
