-- Differs once a day's counts have been added to, so that copies of them are made again.
ALTER TABLE accuracy_days ADD counts_version text;
