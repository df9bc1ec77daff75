"""Each case's lesions, named once, and the counts and risk groups that follow from them."""
