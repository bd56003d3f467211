"""What the bundle's programs run."""

from patchword.cli.main import main

main()
