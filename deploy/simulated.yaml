# What Compose follows until LINEPULSE_CONFIG names another file: the invented city that `linepulse simulate` publishes.
networks:
  simulated:
    name: Port Alder
    origin: simulated
    gtfs: http://city:8090/gtfs.zip
    feeds:
      trips: { url: "http://city:8090/trip-updates.pb", interval: 10s }
      positions: { url: "http://city:8090/vehicle-positions.pb", interval: 5s }
      alerts: { url: "http://city:8090/alerts.pb", interval: 30s }

# No real map has this city on it.
server: { basemap: off }
