import type { HfpBatch, HfpCall, HfpJourney, HfpPosition, HfpProgress, HfpReport } from '@linepulse/model';
import type { Layout } from './cells.ts';
import { PackedList } from './packed-list.ts';

const JOURNEY: Layout<HfpJourney> = {
  write(cells, [line, direction, serviceDate, startSeconds, plannedStart, tripId, timetableId]) {
    cells.putId(line).put(direction).put(serviceDate).put(startSeconds).put(plannedStart);
    cells.putId(tripId).put(timetableId);
  },
  read: (cells) => [cells.take(), cells.take(), cells.take(), cells.take(), cells.take(), cells.take(), cells.take()],
};

const PROGRESS: Layout<HfpProgress> = {
  write(cells, [stage, nextStop, nextStation, delay]) {
    cells.put(stage).putId(nextStop).putId(nextStation).put(delay);
  },
  read: (cells) => [cells.take(), cells.take(), cells.take(), cells.take()],
};

const POSITION: Layout<HfpPosition> = {
  write(cells, [lat, lon, speed, bearing, isAtStop, lineName, headsign]) {
    cells.put(lat).put(lon).put(speed).put(bearing).put(isAtStop).putId(lineName).putId(headsign);
  },
  read: (cells) => [cells.take(), cells.take(), cells.take(), cells.take(), cells.take(), cells.take(), cells.take()],
};

const CALL: Layout<HfpCall> = {
  write(cells, [stop, sequence, plannedTime]) {
    cells.putId(stop).put(sequence).put(plannedTime);
  },
  read: (cells) => [cells.take(), cells.take(), cells.take()],
};

export const HFP_REPORT: Layout<HfpReport> = {
  write(cells, report) {
    cells.put(report[0]).putId(report[1]).put(report[2]).put(report[3]);
    JOURNEY.write(cells, report[4]);
    PROGRESS.write(cells, report[5]);
    if (report[0] === 'VP') POSITION.write(cells, report[6]);
    else CALL.write(cells, report[6]);
  },
  read(cells) {
    const event = cells.take<HfpReport[0]>();
    const detail = event === 'VP' ? POSITION : CALL;
    return [
      event,
      cells.take(),
      cells.take(),
      cells.take(),
      JOURNEY.read(cells),
      PROGRESS.read(cells),
      detail.read(cells),
    ] as HfpReport;
  },
};

const REPORTS = PackedList.layoutOf(HFP_REPORT);

export const HFP_BATCH: Layout<HfpBatch> = {
  write(cells, { reports, errors, skipped, until }) {
    REPORTS.write(cells, reports);
    cells.put(errors).put(skipped).put(until);
  },
  read: (cells) => ({
    reports: REPORTS.read(cells),
    errors: cells.take(),
    skipped: cells.take(),
    until: cells.take(),
  }),
};
