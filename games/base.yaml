title: base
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
  E:
    name: Issue E
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
      - Option 5
parties:
  sportco:
    name: SportCo
    threshold: 55
    scores:
      A: [14, 8, 0]
      B: [11, 7, 0]
      C: [0, 5, 10, 17]
      D: [35, 29, 20, 0]
      E: [0, 5, 10, 15, 23]
  tourism:
    name: Department of Tourism
    threshold: 65
    scores:
      A: [0, 11, 5]
      B: [0, 20, 25]
      C: [0, 2, 4, 9]
      D: [10, 26, 40, 0]
      E: [4, 8, 15, 12, 0]
  mayor:
    name: Mayor
    threshold: 30
    scores:
      A: [14, 8, 0]
      B: [12, 8, 0]
      C: [24, 18, 12, 0]
      D: [40, 30, 23, 0]
      E: [0, 2, 4, 7, 10]
  cities:
    name: Other cities
    threshold: 31
    scores:
      A: [0, 4, 10]
      B: [0, 0, 0]
      C: [12, 8, 6, 0]
      D: [0, 8, 13, 18]
      E: [60, 45, 30, 15, 0]
  union:
    name: Local Labour Union
    threshold: 50
    scores:
      A: [15, 20, 0]
      B: [0, 0, 0]
      C: [42, 35, 25, 0]
      D: [30, 20, 10, 0]
      E: [2, 4, 6, 8, 0]
  environment:
    name: Environmental League
    threshold: 55
    scores:
      A: [0, 22, 45]
      B: [0, 25, 55]
      C: [0, 0, 0, 0]
      D: [0, 0, 0, 0]
      E: [0, 0, 0, 0, 0]
rules:
  proposer: sportco
  veto:
    - tourism
  bonus: 10
  opening: A1,B1,C4,D1,E5
