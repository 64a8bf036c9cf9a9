apiVersion: v2
name: shop
version: 1.2.3
appVersion: "4.5"
dependencies:
  - {name: common, version: 1.x, repository: "file://../common"}
  - {name: db, version: 1.x, alias: orders, import-values: [connection]}
  - {name: db, version: 1.x, alias: users, condition: users.enabled, tags: [optional]}
