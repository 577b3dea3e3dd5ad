from warmer.cli import main

main()
