undirected: true
nodes:
  - {file: users.csv, type: user, label: taste}
  - {file: fruit.csv, type: fruit, features: [sugar, acid]}
edges:
  - {file: eats.csv, relation: "user:eats:fruit"}
