"""The benchmark's matrices: their meshes, assembly, files and catalogue."""
