#!/usr/bin/env python
from obum_site.cli import main

if __name__ == "__main__":
    main()
