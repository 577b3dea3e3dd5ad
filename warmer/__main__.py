from warmer.imports import own_packages

# `python -m` puts the working folder first on the path, and a user's modules may be there.
with own_packages():
    from warmer.cli import main

    main()
