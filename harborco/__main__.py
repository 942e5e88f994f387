from harborco.cli.main import main

main()
