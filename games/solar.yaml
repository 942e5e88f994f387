title: solar
issues:
  A:
    name: Issue A
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
      - Option 5
  B:
    name: Issue B
    options:
      - Option 1
      - Option 2
      - Option 3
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
  E:
    name: Issue E
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
parties:
  manager:
    name: Project manager
    threshold: 59
    scores:
      A: [5, 10, 23, 15, 5]
      B: [35, 25, 0]
      C: [17, 0, 5, 10]
      D: [0, 14, 8]
      E: [11, 0, 7, 7]
  agency:
    name: Foreign aid agency
    threshold: 60
    scores:
      A: [0, 15, 25, 20, 0]
      B: [0, 7, 4]
      C: [15, 5, 0, 10]
      D: [13, 0, 9]
      E: [26, 40, 10, 0]
  government:
    name: Local government
    threshold: 37
    scores:
      A: [0, 10, 15, 20, 25]
      B: [14, 7, 0]
      C: [0, 0, 35, 25]
      D: [0, 9, 5]
      E: [0, 0, 17, 10]
  landowners:
    name: Landowners
    threshold: 40
    scores:
      A: [5, 10, 20, 30, 40]
      B: [16, 12, 5]
      C: [22, 0, 10, 15]
      D: [0, 22, 17]
      E: [0, 0, 0, 0]
  ngo:
    name: Local NGO
    threshold: 30
    scores:
      A: [25, 20, 15, 10, 5]
      B: [0, 35, 40]
      C: [0, 11, 5, 9]
      D: [15, 0, 12]
      E: [2, 0, 5, 9]
  activists:
    name: Local Activists
    threshold: 30
    scores:
      A: [10, 8, 6, 2, 0]
      B: [0, 12, 14]
      C: [0, 40, 35, 0]
      D: [11, 0, 5]
      E: [0, 0, 20, 25]
rules:
  proposer: manager
  veto:
    - agency
  bonus: 10
  opening: A3,B1,C1,D2,E1
