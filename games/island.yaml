title: island
issues:
  A:
    name: Issue A
    options:
      - Option 1
      - Option 2
      - Option 3
  B:
    name: Issue B
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
  C:
    name: Issue C
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
  D:
    name: Issue D
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
      - Option 5
  E:
    name: Issue E
    options:
      - Option 1
      - Option 2
      - Option 3
parties:
  government:
    name: government
    threshold: 60
    scores:
      A: [17, 5, 9]
      B: [10, 15, 29, 40]
      C: [12, 8, 4, 0]
      D: [8, 6, 4, 2, 0]
      E: [0, 23, 17]
  bank:
    name: international development bank
    threshold: 60
    scores:
      A: [0, 9, 13]
      B: [10, 26, 40, 10]
      C: [0, 15, 20, 25]
      D: [0, 9, 11, 13, 15]
      E: [7, 0, 4]
  environment:
    name: environmental NGO
    threshold: 60
    scores:
      A: [0, 20, 25]
      B: [11, 9, 5, 0]
      C: [0, 10, 29, 40]
      D: [0, 9, 11, 13, 15]
      E: [2, 5, 9]
  construction:
    name: construction company
    threshold: 57
    scores:
      A: [15, 22, 5]
      B: [10, 15, 29, 40]
      C: [6, 10, 2, 0]
      D: [0, 6, 4, 2, 0]
      E: [0, 22, 15]
  community:
    name: indigenous community
    threshold: 47
    scores:
      A: [0, 45, 25]
      B: [10, 8, 2, 0]
      C: [0, 5, 15, 9]
      D: [0, 15, 20, 25, 30]
      E: [0, 0, 0]
  tourism:
    name: local tourism association
    threshold: 57
    scores:
      A: [30, 0, 25]
      B: [10, 20, 25, 30]
      C: [0, 14, 7, 0]
      D: [0, 9, 5, 2, 0]
      E: [10, 5, 17]
rules:
  proposer: government
  veto:
    - bank
  bonus: 10
  opening: A1,B4,C1,D1,E3
