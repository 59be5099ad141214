"""Making the base: the model that has read other novels, from which a run can start."""
