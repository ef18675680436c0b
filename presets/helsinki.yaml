# Helsinki region: every HSL bus, tram, metro, train and ferry, once a second. No key is needed.
# Addresses and terms: https://www.hsl.fi/en/hsl/open-data
networks:
  default:
    name: Helsinki region
    credit: © HSL {year}, CC BY 4.0
    timeZone: Europe/Helsinki
    gtfs: https://infopalvelut.storage.hsldev.com/gtfs/hsl.zip
    feeds:
      hfp:
        url: mqtts://mqtt.hsl.fi:8883
        # All events of journeys under way. For trams alone: /hfp/v2/journey/ongoing/+/tram/#
        topics: ["/hfp/v2/journey/ongoing/#"]
      alerts:
        url: https://realtime.hsl.fi/realtime/service-alerts/v2/hsl
        interval: 5m # as often as HSL renews it
