"""The three models, behind one question: what is this contrast, and how sure is it?"""
