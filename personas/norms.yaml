# BFI-2 domain scores of Soto and John's (2017) internet sample, n = 1,000, as given in one second-hand copy.
points: 5
domains: [extraversion, agreeableness, conscientiousness, negative_emotionality, open_mindedness]
means: [3.23, 3.68, 3.43, 3.07, 3.92]
sds: [0.80, 0.64, 0.77, 0.87, 0.65]
correlations:
  - [1, 0.14, 0.22, -0.34, 0.20]
  - [0.14, 1, 0.28, -0.29, 0.15]
  - [0.22, 0.28, 1, -0.30, -0.02]
  - [-0.34, -0.29, -0.30, 1, -0.06]
  - [0.20, 0.15, -0.02, -0.06, 1]
