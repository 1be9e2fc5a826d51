"""Which files does a text name, and which of them does a plan mean to edit?"""
