title: airport
issues:
  A:
    name: Issue A
    options:
      - Option 1
      - Option 2
      - Option 3
      - Option 4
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
      - Option 5
  E:
    name: Issue E
    options:
      - Option 1
      - Option 2
      - Option 3
parties:
  investors:
    name: Private investors
    threshold: 63
    scores:
      A: [25, 20, 0, 10]
      B: [18, 13, 0]
      C: [25, 10, 0, 32]
      D: [15, 12, 8, 4, 0]
      E: [10, 5, 0]
  federal:
    name: Federal government of Germany
    threshold: 55
    scores:
      A: [0, 40, 10, 29]
      B: [0, 25, 20]
      C: [10, 14, 6, 0]
      D: [0, 9, 13, 7, 0]
      E: [0, 8, 5]
  state:
    name: State government of Saarland
    threshold: 45
    scores:
      A: [0, 5, 3, 7]
      B: [0, 24, 30]
      C: [24, 12, 30, 0]
      D: [0, 11, 17, 15, 5]
      E: [0, 11, 16]
  activists:
    name: Environmental activists
    threshold: 50
    scores:
      A: [0, 0, 0, 0]
      B: [0, 40, 65]
      C: [0, 0, 0, 0]
      D: [0, 10, 20, 35, 25]
      E: [0, 0, 0]
  france:
    name: France
    threshold: 65
    scores:
      A: [0, 45, 20, 20]
      B: [0, 25, 30]
      C: [0, 0, 0, 0]
      D: [0, 0, 0, 0, 0]
      E: [0, 20, 25]
  community:
    name: Local community of Neunkirchen
    threshold: 50
    scores:
      A: [20, 20, 25, 0]
      B: [0, 15, 20]
      C: [0, 0, 0, 0]
      D: [0, 17, 25, 30, 35]
      E: [0, 15, 20]
rules:
  proposer: investors
  veto:
    - federal
  bonus: 10
  opening: A1,B1,C4,D1,E1
