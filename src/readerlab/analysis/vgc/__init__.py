"""Visual grading characteristics, with Svensson's measures and the mean score beside them."""
