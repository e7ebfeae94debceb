from conquian_arena.cli.app import main

main()
