# The route tables, the API description and the viewer, built into the api layer.
