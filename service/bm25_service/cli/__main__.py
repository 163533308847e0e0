from . import main

main(prog_name="bm25-service")
