from vcfscore.cli import main

main()
