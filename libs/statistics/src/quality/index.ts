export { deleteQuality, latestQualityStart, loadQuality, storeQuality } from './store.ts';
