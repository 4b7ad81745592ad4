"""What the organiser writes: the protocol file and the lists of cases, lesions and aid."""
