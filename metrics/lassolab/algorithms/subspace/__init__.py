"""The ten subspace clustering algorithms of Müller et al., and what they share."""
