"""Times beamcount beside other engines. docs/performance.md has the method."""
