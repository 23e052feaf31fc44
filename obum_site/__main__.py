from obum_site.cli import main

main()
