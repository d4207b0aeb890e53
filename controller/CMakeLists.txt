railyard_optimise(-Og)
railyard_subfolders()
