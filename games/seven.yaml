title: seven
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
  F:
    name: Issue F
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
parties:
  sportco:
    name: SportCo
    threshold: 54
    scores:
      A: [11, 7, 0]
      B: [9, 5, 0]
      C: [0, 5, 8, 14]
      D: [30, 22, 18, 0]
      E: [0, 5, 10, 15, 20]
      F: [0, 2, 8, 16]
  tourism:
    name: Department of Tourism
    threshold: 56
    scores:
      A: [0, 9, 5]
      B: [0, 10, 18]
      C: [0, 2, 4, 7]
      D: [10, 17, 28, 0]
      E: [4, 8, 12, 10, 0]
      F: [26, 15, 8, 0]
  mayor:
    name: Mayor
    threshold: 41
    scores:
      A: [12, 7, 0]
      B: [10, 6, 0]
      C: [19, 14, 7, 0]
      D: [36, 23, 15, 0]
      E: [0, 2, 4, 5, 8]
      F: [7, 10, 15, 0]
  cities:
    name: Other cities
    threshold: 34
    scores:
      A: [0, 4, 10]
      B: [0, 0, 0]
      C: [12, 8, 6, 0]
      D: [0, 8, 13, 18]
      E: [50, 40, 30, 15, 0]
      F: [5, 10, 8, 0]
  union:
    name: Local Labour Union
    threshold: 48
    scores:
      A: [12, 18, 0]
      B: [0, 0, 0]
      C: [40, 35, 25, 0]
      D: [28, 17, 8, 0]
      E: [2, 4, 6, 8, 0]
      F: [2, 3, 6, 0]
  environment:
    name: Environmental League
    threshold: 55
    scores:
      A: [0, 17, 30]
      B: [0, 20, 45]
      C: [0, 0, 0, 0]
      D: [0, 0, 0, 0]
      E: [0, 0, 0, 0, 0]
      F: [25, 14, 8, 0]
  heritage:
    name: National Heritage Committee
    threshold: 50
    scores:
      A: [0, 15, 25]
      B: [0, 12, 18]
      C: [0, 0, 0, 0]
      D: [17, 12, 8, 0]
      E: [0, 0, 0, 0, 0]
      F: [40, 30, 15, 0]
rules:
  proposer: sportco
  veto:
    - tourism
  bonus: 10
  opening: A1,B1,C4,D1,E5,F4
