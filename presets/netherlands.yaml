# The Netherlands: the whole country's buses, trams, metros, ferries and trains, from OVapi. No key is needed.
# Addresses and terms: https://gtfs.ovapi.nl/README
networks:
  default:
    name: The Netherlands
    credit: OVapi and the Dutch operators
    timeZone: Europe/Amsterdam
    gtfs: https://gtfs.ovapi.nl/nl/gtfs-nl.zip # large: names appear once the first import is done
    feeds:
      trips:
        url: https://gtfs.ovapi.nl/nl/tripUpdates.pb
        interval: 60s
      trains:
        url: https://gtfs.ovapi.nl/nl/trainUpdates.pb
        interval: 60s
      vehicles:
        url: https://gtfs.ovapi.nl/nl/vehiclePositions.pb
        interval: 60s
      alerts:
        url: https://gtfs.ovapi.nl/nl/alerts.pb
        interval: 5m

# This is a free service, and it turns away clients that ask too often.
hosts:
  gtfs.ovapi.nl: { requestsPerMinute: 6 }
