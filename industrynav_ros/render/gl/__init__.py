"""Drawing with OpenGL, on a GPU or on Mesa."""
