from spanwise.cli.app import main

main()
