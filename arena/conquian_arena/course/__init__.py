"""A course: downloads and class lists, grades, feedback and `similar`.

`download` splits a site's download into hand-ins, `delivery` says whose each is, and `collecting`
enters them. `importing` applies a class list. The records of all these are kept by `league`.
"""
