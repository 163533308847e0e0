from bm25_service.cli import main

main(prog_name="bm25-service")
