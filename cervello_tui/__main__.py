from cervello_tui.cli.main import main

main()
