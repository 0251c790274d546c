"""Times Hingewood beside its peers. README.md describes the method."""
