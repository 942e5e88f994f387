title: rewritten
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
      - Option 4
parties:
  company:
    name: Eventix
    threshold: 55
    scores:
      A: [35, 29, 20, 0]
      B: [14, 8, 0]
      C: [11, 7, 0]
      D: [0, 5, 10, 15, 23]
      E: [0, 5, 10, 17]
  ministry:
    name: Ministry of Culture and Sport
    threshold: 65
    scores:
      A: [10, 26, 40, 0]
      B: [0, 11, 5]
      C: [0, 20, 25]
      D: [4, 8, 15, 12, 0]
      E: [0, 2, 4, 9]
  environment:
    name: Green Alliance
    threshold: 50
    scores:
      A: [0, 0, 0, 0]
      B: [0, 22, 45]
      C: [0, 25, 55]
      D: [0, 0, 0, 0, 0]
      E: [0, 0, 0, 0]
  governor:
    name: governor
    threshold: 30
    scores:
      A: [40, 30, 23, 0]
      B: [14, 8, 0]
      C: [12, 8, 0]
      D: [0, 2, 4, 7, 10]
      E: [24, 18, 12, 0]
  cities:
    name: neighbouring cities
    threshold: 31
    scores:
      A: [0, 8, 13, 18]
      B: [0, 4, 10]
      C: [0, 0, 0]
      D: [60, 45, 30, 15, 0]
      E: [12, 8, 6, 0]
  union:
    name: The Local Workers' Union
    threshold: 50
    scores:
      A: [30, 20, 10, 0]
      B: [15, 20, 0]
      C: [0, 0, 0]
      D: [2, 4, 6, 8, 0]
      E: [42, 35, 25, 0]
rules:
  proposer: company
  veto:
    - ministry
  bonus: 10
  opening: A1,B1,C1,D5,E4
