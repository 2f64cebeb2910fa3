"""The `beamcount` command. Nothing here imports Beam until there is a job to run."""
