from topotrial.cli import main

main()
