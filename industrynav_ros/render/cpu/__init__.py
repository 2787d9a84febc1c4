"""Drawing on the processor, with a rasteriser that is compiled on first use."""
