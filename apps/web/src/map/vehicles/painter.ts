import { delayBand } from '../../format/scales.ts';
import type { Point } from '../mercator.ts';
import { FONT, type Palette } from '../style/palette.ts';
import { drawCrowd } from './crowd.ts';
import { type Marker, opacityOf, type Placed } from './marker.ts';
import { Room } from './room.ts';
import { contextOf, RADII, SpriteSheet } from './sprites.ts';

/** With less of the screen than this for each, vehicles are arrowheads without names. */
const LEAST_SQUARE_PIXELS = 2_000;
const MOST_NAMES = 300;
const LONGEST_NAME_IN_DISC = 3;
const LONGEST_NAME = 14;
const LETTER_PIXELS = 6;
const REACH_PIXELS = 14;

export interface Scene {
  width: number;
  height: number;
  centre: Point;
  worldPixels: number;
  /** The data's time, by which old positions fade. */
  time: number;
  markers: Marker[];
  selectedKey: string | null;
  palette: Palette;
  nameOf(marker: Marker): string;
}

function placeInView({ markers, centre, worldPixels, width, height }: Scene): Placed[] {
  const placed: Placed[] = [];
  for (const marker of markers) {
    // The shorter way round, for a network on the 180th meridian.
    const east = marker.x - centre.x - Math.round(marker.x - centre.x);
    const x = east * worldPixels + width / 2;
    const y = (marker.y - centre.y) * worldPixels + height / 2;
    const isInView = x > -REACH_PIXELS && x < width + REACH_PIXELS && y > -REACH_PIXELS && y < height + REACH_PIXELS;
    if (isInView) placed.push({ x, y, marker });
  }
  return placed;
}

/** Draws vehicles on a canvas of their own, so that the map beneath is not drawn again each time one moves. */
export class Painter {
  readonly canvas = document.createElement('canvas');
  readonly #context = contextOf(this.canvas);
  readonly #dots = new SpriteSheet(RADII.dot);
  readonly #discs = new SpriteSheet(RADII.disc);
  #placed: Placed[] = [];

  paint(scene: Scene): void {
    this.#clear(scene);
    this.#placed = placeInView(scene);
    const selected = this.#placed.find(({ marker }) => marker.key === scene.selectedKey);
    const isCrowded = this.#placed.length * LEAST_SQUARE_PIXELS > scene.width * scene.height;
    if (isCrowded) drawCrowd(this.#context, this.#placed, scene.time);
    else
      this.#drawEach(
        this.#placed.filter((placed) => placed !== selected),
        scene,
      );
    if (selected) this.#drawSelected(selected, scene);
  }

  markerAt({ x, y }: Point): Marker | undefined {
    const distanceTo = (placed: Placed) => Math.hypot(placed.x - x, placed.y - y);
    const near = this.#placed.filter((placed) => distanceTo(placed) <= REACH_PIXELS);
    return near.sort((a, b) => distanceTo(a) - distanceTo(b))[0]?.marker;
  }

  #clear({ width, height }: Scene): void {
    const { canvas } = this;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    this.#context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#context.clearRect(0, 0, width, height);
    Object.assign(this.#context, { font: `650 10px "${FONT}", sans-serif`, textBaseline: 'middle', lineJoin: 'round' });
  }

  #drawEach(all: Placed[], scene: Scene): void {
    const room = new Room(scene.width, scene.height);
    const named: Placed[] = [];
    for (const placed of all) {
      if (named.length < MOST_NAMES && hasRoomForName(room, placed, scene.nameOf(placed.marker))) named.push(placed);
      else this.#stamp(this.#dots, placed, scene);
    }
    for (const placed of named) this.#drawNamed(placed, scene);
  }

  #stamp(sheet: SpriteSheet, { x, y, marker }: Placed, { time }: Scene): void {
    this.#context.globalAlpha = opacityOf(marker, time);
    sheet.stamp(this.#context, x, y, delayBand(marker.vehicle.delay), marker.bearing);
  }

  #drawNamed(placed: Placed, scene: Scene): void {
    const context = this.#context;
    const { x, y, marker } = placed;
    const name = scene.nameOf(marker);
    const isInside = name.length <= LONGEST_NAME_IN_DISC;
    this.#stamp(isInside ? this.#discs : this.#dots, placed, scene);
    context.textAlign = isInside ? 'center' : 'left';
    context.fillStyle = isInside ? delayBand(marker.vehicle.delay).ink : scene.palette.text;
    if (isInside) context.fillText(name, x, y + 0.5, 2 * RADII.disc - 3);
    else {
      const short = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
      context.strokeStyle = scene.palette.halo;
      context.lineWidth = 3;
      context.strokeText(short, x + RADII.disc, y);
      context.fillText(short, x + RADII.disc, y);
    }
  }

  #drawSelected(placed: Placed, scene: Scene): void {
    const context = this.#context;
    context.beginPath();
    context.arc(placed.x, placed.y, 2 * RADII.disc, 0, 2 * Math.PI);
    context.fillStyle = context.strokeStyle = scene.palette.text;
    context.globalAlpha = 0.15;
    context.fill();
    context.globalAlpha = 0.8;
    context.lineWidth = 1.5;
    context.stroke();
    this.#drawNamed(placed, scene);
  }
}

function hasRoomForName(room: Room, { x, y }: Point, name: string): boolean {
  if (name === '') return false;
  const beside = name.length > LONGEST_NAME_IN_DISC ? Math.min(name.length, LONGEST_NAME) * LETTER_PIXELS : 0;
  return room.take(x - RADII.disc, y - RADII.disc, 2 * RADII.disc + beside, 2 * RADII.disc);
}
