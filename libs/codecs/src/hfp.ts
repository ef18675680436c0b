import { Field, field, type HfpReport, REJECT } from '@linepulse/model';

export const HFP_BATCH = {
  reports: field.packed(new Field<HfpReport>({ is: 'text' })),
  errors: field.list(field.object(REJECT)),
  skipped: field.number,
  until: field.instant,
};
