railyard_optimise(-O2)
railyard_subfolders()
