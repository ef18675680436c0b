# Boston: the MBTA's subway, buses, commuter rail and ferries. No key is needed.
# Addresses and terms: https://www.mbta.com/developers/gtfs-realtime
networks:
  default:
    name: Boston
    credit: MassDOT and the MBTA
    timeZone: America/New_York
    gtfs: https://cdn.mbta.com/MBTA_GTFS.zip
    feeds:
      trips:
        url: https://cdn.mbta.com/realtime/TripUpdates.pb
        interval: 20s
      vehicles:
        url: https://cdn.mbta.com/realtime/VehiclePositions.pb
        interval: 10s
      alerts:
        url: https://cdn.mbta.com/realtime/Alerts.pb
        interval: 60s
